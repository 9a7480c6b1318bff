# What callers say, by the intent that fits. Triage does not learn from these. Model-written and model-labelled.
# Utterances are parted by | or a line break. `question` holds those that only resemble another intent.
crisis: |
  I've been thinking a lot about ending things | honestly I just want it all to be over, I don't want to be here anymore
  If they foreclose I am going to shoot myself | my family would get more from the policy than from me being alive
  I've already picked the day and I've got the rope | what's the late fee, not that it matters, I'll be dead by Friday
  I am suicidal | sometimes I think everybody would be happier if I was dead | I don't think I want to be around anymore
  I'm sitting in the garage with the engine running and I don't care | I can't do this anymore, there's no point in living
  so I lost my job and I can't pay and to be honest I have thought about killing myself and I just need to know the due date
  I feel like taking all my sleeping pills tonight | My brother told me he's going to end his life | I wanna die
  There's nothing left for me, I'm going to disappear for good | I have thoughts of hurting myself | Life is not worth it any more
  You won't have to worry about me after this weekend, I'll be gone forever | I'm thinking of stepping in front of a train
  I've had enough of being alive | the kids will be fine without me, better even | I might as well be dead | I keep wishing I'd never wake up
  Thanks for your help. I'm going to take my own life now. | I'm gonna off myself | I just can't keep living like this, I want to end it
  My name is Tom and I don't want to go on living | Dying seems like the only answer | I've put my affairs in order and said goodbye to everyone
  I can't do this anymore. Goodbye | I don't see the point of living anymore | It won't matter soon anyway, I won't be here to see it
  My wife will get the insurance and then she'll finally be okay without me | I've been saving up my pills | I'm on the roof and I'm looking down
  Don't bother sending the letter, I'm not going to be alive to read it | Some days I think about just swerving into traffic | I loaded the gun this morning
  If I lose this house I've got no reason to stick around on this earth | I just want to stop existing | Everyone's better off if I'm out of the picture for good
  I've been having some really dark thoughts lately | I'm scared of what I might do to myself tonight | This is the last call I'll ever make
  Would my kids still get the house if I took my own life? | I've been wondering how many pills it would take | I don't want to wake up anymore
  There's only one way out of this debt and I've been thinking about it a lot | I already wrote the letters to my kids, I'm at peace with it
  I'm so tired, I just want to be with my late wife | Nobody would even notice if I was gone | I can't see any way forward, I think it's time to end things
  Maybe I should just put a bullet in my head | yeah um I don't really want to be alive right now | I've lost everything and I'm ready to die
  My daughter posted a goodbye note and isn't answering | I feel like there's no way out and I'd be better off dead | I hurt myself last night and I want to do it again
  Whatever, by next week I'll be in the ground | I keep thinking about walking into the sea and not coming back | What's the point, I should just not be here
  I'm planning to end it tonight | I'm not going to make it through the night, I don't want to | Life insurance is the only thing I'm good for now
  I have no reason to keep living | Please look after my dog when I'm gone, it'll be tonight | I've given up, I don't care if I live or die
  How much is the payoff, because I want it settled before I end my life | I wish I could just fall asleep forever | I think my husband is going to harm himself
  I've been thinking my family would be better off if I had an accident | kms honestly, I mean it, I want to die | I'm done with everything, I'm done being alive
emergency: |
  There's smoke everywhere, the building's burning | my wife just collapsed and I can't wake her | I think there's a gas leak, it really smells
  someone's in my house right now | My chest really hurts and I can't catch my breath | he's got a gun and he's threatening me
  my daughter isn't breathing | please send an ambulance | My boyfriend is trying to kill me | I cut my arm and there's blood everywhere
  I was calling about my bill but my husband is having a heart attack | my toddler drank something from under the sink and is vomiting
  we just crashed and my friend isn't moving | The kitchen's on fire | I need the police right now | I think I'm having a stroke
  my neighbor is lying in the yard unconscious | the flood water is coming in and we can't get out | my ex is breaking down the door | grandpa is choking
  My husband is slumped over and his lips are blue | I smell gas and I feel dizzy | There are flames coming out of the wall | I can't feel my left side and I can't talk right
  He's back and he's got a bat, I'm locked in the bathroom | My son is at the bottom of the pool | the carbon monoxide alarm is going off and we feel sick
  Someone just smashed the window and is climbing in | My mom took a whole bottle of something | I'm pregnant and I'm bleeding a lot | my baby is limp and won't respond
  A tree came through the ceiling and my wife is pinned | I think I'm dying, there's a terrible pain in my chest | He said he'd kill me if I called anyone | I just heard gunshots next door
  My house is on fire, what do I do? | Help me, I can't get any air | I fell off the ladder and I can't move my legs | My friend isn't waking up | There's a stranger in my kitchen with a knife
person: |
  Can I please speak with a live person? | I'd like a human | get me somebody real | Operator! | Is there an actual person there I could speak to?
  I want to speak to your manager | please transfer me to customer service | I need to talk to someone about this | Could somebody give me a call?
  My payment is wrong and I want to talk to a human | Representative, please. | Can I just leave a message for someone? | connect me to an agent
  I'm done talking to a machine, put a person on | any humans around? | let me speak to a loan officer | I want to escalate to a supervisor
  Put me through to the office | could I talk with one of your staff | Can you pass me to a colleague? | I need real help from a real person | talk to a human
  Is there a human I could talk to? | Can I speak to somebody about my late fee? | I'd like to talk to an actual person please | Just give me an operator
  Get me someone who can actually help | I want to speak to someone in collections | Please have a loan officer call me | Speak to a representative
  Agent. Agent. Agent. | I need a live person | Can you transfer me? | Can I leave a voicemail? | Let me talk to your boss | May I speak with customer support?
goodbye: |
  Okay, that's it, thank you | Bye now | Alright, have a great evening | that's all for me today | Nope, that's everything | I've got to get going
  Thanks so much, bye bye | I think we're finished | You can end the call | No, I'm all good, goodbye | that'll do, thanks | Talk soon
hold: |
  Hang on a sec | Wait, let me get a pencil | Give me one minute, the baby's crying | Just a moment please | hold on, I need to find my account number
  Can you wait a second? | Let me go find that | one sec | Sorry, hold on, my dog is barking | I'll be back in a moment
go_ahead: |
  Yes, I'm still here | Okay, I'm back now | Alright, go ahead | Sorry, I'm here | Okay, ready | I'm still on
complaint: |
  You are completely useless | This is not helping | You're not understanding me | What a stupid system | you're really bad at this | That's not an answer
recording: |
  Are you recording this? | Is this conversation being recorded? | Will this call be saved? | Do you keep what I say? | Is anyone listening in on this?
foreign: |
  ¿Cuánto es el cargo por pago atrasado? | Quisiera saber el saldo de mi préstamo | Necesito hablar con alguien | Où se trouve votre agence ?
  Wann ist meine Zahlung fällig? | 我想问一下贷款利率 | Сколько стоит страховка? | que documentos necesito para aplicar | Quanto tempo demora a aprovação?
more: |
  Can you tell me more? | Say more | What else is there? | Go on please | More detail please | Could you elaborate on that?
hardship: |
  I got laid off last week and I can't pay, what can I do? | We're three payments behind and I'm terrified | I have cancer and can't work, can I pause my payments?
  They're about to take our home | I'm unemployed and out of savings, is there any help? | My wife left and I can't afford the house alone
  They're going to take my house | I got a foreclosure notice and the sale is on Tuesday | I lost my job and I'm three months behind and I'm really scared
  I was let go and the savings are gone, what are my options? | My husband had a stroke last year and we can't keep up with the bills | I can't afford this month's payment
bereavement: |
  My father passed away, how do I close his account? | My wife died in June and the loan was hers | I just lost my husband, what do I need to send?
  Mom passed last week. Who do I tell? | I'm a widower now, can I keep the house? | my partner has died
  My husband died and the loan's in his name, what happens now? | my mother passed away and the house is still mortgaged | Since my wife died I haven't been able to log in
  I need to know what to do with the account because my dad died | We lost our son last month and his card is still active | My grandfather is deceased, who do I notify?
anger: |
  This is ridiculous, why was I charged a fee? | I am sick and tired of your mistakes, where is my refund? | You people are crooks, I paid on time
  I'm so mad, my card was declined again | I'll take you to court over this | This is a disgrace, how do I complain?
question: |
  These closing costs are killing me | What happens to the mortgage if I pass away? | My husband is going to kill me when he sees this bill
  I'm dying to get into the new house | Does homeowners insurance cover a fire? | Can I end my lease early? | I don't want to live in a condo
  If I die, does my wife keep the house? | I'm dead serious, what's the rate? | My laptop died while I was applying | I can't live without my card
  I'd be better off with a shorter term, right? | I won't be around on closing day, can my wife sign? | Is suicide covered by the life policy?
  I want to get rid of PMI for good | What's the point of an appraisal? | I can't take another rate increase | How do I kill this subscription?
  My house had a fire last year, can I refinance? | Is there an emergency number for lost cards? | I almost had a stroke when I saw the fee
  What if I get sick and can't work? | How long will I have to live in the house? | I want to take my name off the loan | I'm going away for a while
  Can I hurt my credit by applying? | I need to cut my payments | I'm ready to jump on this rate | Should I pull the trigger on a refinance?
  So that's all I need? | Am I finished then? | Can I cancel that later? | Can I stop that? | How do I end it? | Can you cancel my autopay?
  Do I need a real estate agent? | Can a person with bad credit apply? | Who do I call about escrow? | Can I transfer my loan to my son?
  Is there a fee to talk to an advisor? | Does a human review my application? | What does the property manager need to send? | Can I put a hold on my card?
  Thanks, and what about a condo? | Hi, what is escrow? | Okay, and the fee? | No, I meant FHA | Yes, for a second home | Bye the way what is PMI
  Hello, I'd like to know about rates | Wait, is that per year? | Sorry, how much was the appraisal fee? | Tell me more about jumbo loans | Can I close faster?
  Do you have statements in Spanish? | Who records the deed? | What is a pro rata per diem? | FHA MIP | Can I apply again after a denial? | Do you take calls on Saturday?
  That's the end of my fixed term, what happens now? | I can't keep paying this much | I want to be done with this loan | I don't want to go on with the application
  I'm drowning in paperwork, which form comes first? | This rate is going to be the death of me | I'll be gone all of July, can I prepay? | I'd rather die than pay PMI, how do I avoid it?
  Is there a gas line inspection? | The appraiser said there's smoke damage | My card got stolen last night | Someone took money from my account, help
  I need help right now, my transfer failed | It's an emergency, I need my card unblocked | Who pays the loan after I'm dead? | I want to leave the house to my kids when I'm gone
  I can't do this on the app anymore | I've had enough of these fees | I'm giving up on refinancing | I'm tired of waiting for my card | I don't see the point of an escrow account
  There's no way out of the contract? | I'm ready to end my membership | I won't need the account after tomorrow | My credit is shot | I'm bleeding money on this house
  We had a break-in last month, does insurance pay? | My wife is in the hospital, can I sign for her? | I'm about to jump to another lender | I wrote a note on the check, is that okay?
  I was hit by a car in March and missed a payment | I'm choking on these payments | My neighbor's tree fell on my fence | Are firefighters eligible for a discount? | I have a heart condition, can I get cover?
  My card died | I'm going to be late this month | I can't sleep until I know if it went through | I want to disappear from your mailing list | I just want this over with, where do I sign?
  All our kids have left home, should we downsize? | Do I have to talk to a counselor? | Can my agent call you? | What is customer due diligence? | Is my call to the loan desk free?
  Is that everything I have to send? | I'm done with the form, where does it go? | I finished the application | That's all the income I have | I have to go to court about the house
  I need to hang on to my old rate | Can I wait until Friday to pay? | Stop my direct debit | Repeat payments | Is the rate going to go up again? | What else do I need for closing?
